"""The HTTP service behind `bidaf serve`. Only `settings` can be imported without the `serve` extra."""
