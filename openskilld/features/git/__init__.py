"""Git sources: git repositories whose skills join the `managed` source."""
