"""The noise model: Skellam mathematics, lines and curves, and the Profile that holds them."""
