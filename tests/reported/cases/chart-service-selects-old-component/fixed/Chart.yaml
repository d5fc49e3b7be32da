apiVersion: v2
name: intel
version: 0.4.0
