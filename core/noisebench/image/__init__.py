"""What an image is: its channels, how its levels are stored, and how it is shown."""
