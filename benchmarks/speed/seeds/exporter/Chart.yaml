apiVersion: v2
name: APP
description: Serves the metrics of APP
version: 1.4.0
appVersion: "2.7.1"
home: https://example.org/APP
