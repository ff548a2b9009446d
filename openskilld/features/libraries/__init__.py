"""The Python and Node libraries that a skill's scripts need, and the private environments that hold them."""
