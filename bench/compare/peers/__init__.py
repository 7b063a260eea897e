"""Each job as a user of that peer would write it. Each module runs in its peer's own environment."""
