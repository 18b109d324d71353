"""Image files, one module per family. A library is imported only when a file needs it."""
