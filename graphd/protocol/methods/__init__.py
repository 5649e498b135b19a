"""The declaration of each method, beside the type of its answer. `graphd.protocol.registry` gathers them."""
