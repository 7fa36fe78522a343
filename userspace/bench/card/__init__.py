"""What the card can do: cycles measured in simulation, and rates projected from them."""
