"""The parity gate and the one publishing step."""
