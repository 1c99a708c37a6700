"""Generated clips with exact labels: a ball indoors, vehicles under trees, and boats on ripples."""

from gpvision.data.scenes.scene import SCENES, Scene, SceneObject

__all__ = ["SCENES", "Scene", "SceneObject"]
