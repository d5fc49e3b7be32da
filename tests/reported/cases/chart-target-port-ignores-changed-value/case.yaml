summary: >-
  The container's port follows a value but the Service's targetPort is fixed, so changing the
  value cuts the Service off.
family: port
level: note
at:
  - values-prod.yaml:1
  - templates/controller.yaml:19
  - templates/controller.yaml:31
mentions: ["9190"]
source: https://github.com/ArroyoSystems/arroyo/issues/682
