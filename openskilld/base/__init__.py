"""What every layer needs: errors, text, places, stamps, validation and stored records."""
