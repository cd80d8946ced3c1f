"""The parts of the lab screen. Each draws what the controller holds, and changes nothing."""
