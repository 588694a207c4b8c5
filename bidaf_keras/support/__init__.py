"""What any part may need: files, atomic writes, progress and checks of settings."""
