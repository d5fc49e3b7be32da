summary: >-
  Podman's CNI file is present but sorts after flannel's, so it is never loaded.
family: cni
