#!/bin/sh
helm upgrade --install agent charts/agent -n obs -f values/agent.yaml
kubectl apply -f apps/
