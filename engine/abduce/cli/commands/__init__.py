"""Each module here has a `declare`, which adds its commands. Heavy imports go inside those."""
