"""What the user has set up and stored: config, trust and the login record, and where they are kept."""
