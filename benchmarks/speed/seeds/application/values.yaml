controllers: {}
services: {}
ingresses: {}
