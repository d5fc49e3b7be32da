"""Nodes, pods and an outside client as network namespaces, wired as flannel would wire them."""

import ctypes
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tests.lab.control_plane import GATEWAY
from tests.lab.processes import shell

NODES = {"node-a": 0, "node-b": 1, "node-c": 2}
CLIENT, CLIENT_ADDRESS = "client", "192.0.2.100"
PORT = 8080

_CLONE_NEWNET = 0x40000000
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)
# A port is never used twice, so no connection meets what conntrack kept of another.
_source_ports = count(10000)


def node_address(node):
    return f"192.0.2.{11 + NODES[node]}"


def block(node):
    """The first three bytes of the node's pod addresses."""
    return f"10.233.{64 + NODES[node]}"


def _tunnel_mac(node):
    return f"02:00:00:00:01:0{NODES[node]}"


def _enter(namespace_file):
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.setns(namespace_file.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "setns")


def _socket_in(namespace, kind):
    """A socket stays in the namespace where it was made."""
    with (
        Path("/proc/thread-self/ns/net").open() as home,
        Path("/run/netns", namespace).open() as to,
    ):
        _enter(to)
        try:
            return socket.socket(type=kind)
        finally:
            _enter(home)


def ask(source, address, port, *, patience, protocol="TCP"):
    """The name of who answers a new connection from a namespace; `None` if nobody does."""
    with _socket_in(source, socket.SOCK_STREAM if protocol == "TCP" else socket.SOCK_DGRAM) as out:
        out.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        out.bind(("", next(_source_ports)))
        out.settimeout(patience)
        try:
            out.connect((address, port))
            out.send(b"?")
            return out.recv(64).decode()
        except OSError:
            return None


def _answer_streams(listener, name):
    with suppress(OSError):
        while True:
            with listener.accept()[0] as connection, suppress(OSError):
                connection.settimeout(5)
                while connection.recv(64):
                    connection.send(name)


def _answer_datagrams(listener, name):
    with suppress(OSError):
        while peer := listener.recvfrom(64)[1]:
            listener.sendto(name, peer)


class Network:
    def __init__(self):
        self._namespaces, self._listeners, self._links = [], [], []

    def _add_namespace(self, name):
        shell(f"ip netns add {name}; ip -n {name} link set lo up")
        self._namespaces.append(name)

    def _add_machine(self, name, address):
        self._add_namespace(name)
        shell(f"""
            ip link add {name} type veth peer name eth0 netns {name}
            ip link set {name} master lan up
            ip -n {name} address add {address}/24 dev eth0
            ip -n {name} link set eth0 up
            ip -n {name} route add default via {GATEWAY}
        """)
        self._links.append(name)

    def add_client(self):
        self._add_machine(CLIENT, CLIENT_ADDRESS)
        shell("sysctl -qw net.ipv4.conf.all.accept_redirects=0", CLIENT)
        shell("sysctl -qw net.ipv4.conf.eth0.accept_redirects=0", CLIENT)
        for node in NODES:
            self.route(f"{block(node)}.0/24", node)
        self._serve(CLIENT)

    def route(self, destination, node):
        """What a load balancer's announcement does for the client."""
        shell(f"ip route replace {destination} via {node_address(node)}", CLIENT)

    def add_node(self, node):
        self._add_machine(node, node_address(node))
        script = f"""
            sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1
            ip link add cni0 address 02:00:00:00:02:01 mtu 1450 type bridge
            ip address add {block(node)}.1/24 dev cni0
            ip link set cni0 up
            ip link add flannel.1 address {_tunnel_mac(node)} \
                type vxlan id 1 local {node_address(node)} dev eth0 dstport 8472 nolearning
            ip address add {block(node)}.0/32 dev flannel.1
            ip link set flannel.1 up
        """
        for peer in sorted(NODES.keys() - {node}):
            script += f"""
                ip route add {block(peer)}.0/24 via {block(peer)}.0 dev flannel.1 onlink
                ip neighbour add {block(peer)}.0 lladdr {_tunnel_mac(peer)} dev flannel.1
                bridge fdb add {_tunnel_mac(peer)} dev flannel.1 dst {node_address(peer)}
            """
        shell(script, node)

    def add_pod(self, name, node):
        """Its address."""
        self._add_namespace(name)
        host = len(self._namespaces)
        shell(f"""
            ip -n {node} link add veth{host} mtu 1450 type veth peer name eth0 mtu 1450 netns {name}
            ip -n {node} link set veth{host} master cni0 up
            ip -n {name} address add {block(node)}.{host}/24 dev eth0
            ip -n {name} link set eth0 up
            ip -n {name} route add default via {block(node)}.1
        """)
        self._serve(name)
        return f"{block(node)}.{host}"

    def _serve(self, name):
        servers = {socket.SOCK_STREAM: _answer_streams, socket.SOCK_DGRAM: _answer_datagrams}
        for kind, server in servers.items():
            listener = _socket_in(name, kind)
            self._listeners.append(listener)
            listener.bind(("", PORT))
            if kind == socket.SOCK_STREAM:
                listener.listen()
            threading.Thread(target=server, args=(listener, name.encode()), daemon=True).start()

    def remove(self):
        for listener in self._listeners:
            with listener, suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
        # The kernel would free the links of a deleted namespace only later.
        commands = [f"ip link delete {name}" for name in self._links]
        shell("\n".join([*commands, *(f"ip netns delete {name}" for name in self._namespaces)]))


@contextmanager
def wired_network():
    network = Network()
    try:
        network.add_client()
        for node in NODES:
            network.add_node(node)
        yield network
    finally:
        network.remove()
