"""A generator of scanned pages whose layout class is known."""
