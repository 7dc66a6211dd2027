"""Pictures of scenes. The only package that imports pillow."""
