"""Writes the layer's entry points, and its tables of Vulkan's types, from the registry."""
