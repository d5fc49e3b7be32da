"""A cluster's address ranges, against each other and against its nodes."""

from auditor.model.addressing import (
    DEFAULT_NODE_PORTS,
    ENCAPSULATION,
    MAX_PODS,
    NODE_PORT_RANGE,
    NODE_PREFIX,
    NODE_PREFIX_IPV6,
    PortRange,
)

__all__ = [
    "DEFAULT_NODE_PORTS",
    "ENCAPSULATION",
    "MAX_PODS",
    "NODE_PORT_RANGE",
    "NODE_PREFIX",
    "NODE_PREFIX_IPV6",
    "PortRange",
]
