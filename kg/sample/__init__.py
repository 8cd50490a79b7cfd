"""The demo's data: real albums (model-written) and simulated listeners."""
