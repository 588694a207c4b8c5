"""The one home of saving and loading: manifests, model folders and exports. See docs/formats.md."""
