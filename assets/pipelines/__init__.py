"""The trained pipelines that ship with the package."""
