"""What the protocol asks of messages that come before `initialize` or after `shutdown`."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest


class OrderlyProtocol(LanguageServerProtocol):
    """pygls would run the handler of an early message, and never answer a late request."""

    def handle_message(self, message: RPCMessage) -> None:
        method = getattr(message, "method", "")
        is_early = self._workspace is None and method != types.INITIALIZE
        if method == types.EXIT or not (is_early or self._shutdown):
            super().handle_message(message)
        elif isinstance(message, RPCRequest):
            error = JsonRpcServerNotInitialized() if is_early else JsonRpcInvalidRequest()
            self._send_response(message.id, error=error.to_response_error())
