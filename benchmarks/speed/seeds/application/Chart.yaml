apiVersion: v2
name: application
description: Any application, described by its values
version: 3.0.0
dependencies:
  - name: library
    version: 3.0.0
