"""The Noisebench application: command line, window and report."""
