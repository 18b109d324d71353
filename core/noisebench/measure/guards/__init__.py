"""What keeps the bench's faults out of the noise figure, and reports them."""
