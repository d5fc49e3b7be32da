apiVersion: v2
name: social
version: 1.0.0
dependencies:
  - name: common
    version: 1.0.0
