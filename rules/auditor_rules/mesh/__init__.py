"""From a service mesh to some of the pods of a Service."""
