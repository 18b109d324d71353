"""Controllers: they join the views to the engine, on the GUI thread, and never wait."""
