"""Reads the test of `count`, `only` or `reroll`: which pool it tests, and which of its parts are about each die.

The tested pool is the first that is a side of a comparison, or whose symbols are counted. Its name is the die wherever
a number is needed, except in a bound: what the pool, standing alone, is compared with. Its symbols are always the
die's. All the rest of the test is worked out once, for all the dice.
"""

from naive.pools import NUMBER_OF_POOLS, OF_NUMBERS, POOL_OF_POOLS
from naive.study import Function, Table
from naive.syntax import Node, nodes_in

DIE, POOL = "the die", "the pool"  # no rule can have these names
_OPERATORS = {"arithmetic", "compare", "and", "or", "not", "if"}
_GIVE_POOLS = {*POOL_OF_POOLS, "repeat", "each", "only", "reroll", "draw", "left"}


def split_test(test, definitions, pool_names):
    """Give the test of one DIE, and the named parts to work out before it, in order. One of them is the POOL."""
    tested = next(node for node in _candidates(test) if is_pool(node, definitions, pool_names))
    parts = {}

    def is_tested(node):
        return node is tested or (node.kind == tested.kind == "name" and node.parts == tested.parts)

    def looks_at_die(node, in_bound):
        if node.kind == "dot" and is_tested(node.parts[0]):
            return True
        if is_tested(node):
            return not in_bound
        return any(looks_at_die(operand, in_bound) for operand in _operands(node, definitions))

    def once(node):
        name = f"part {len(parts)}"
        parts[name] = node
        return Node("name", name)

    def for_each_die(node, in_bound):
        if not looks_at_die(node, in_bound):
            return once(node)
        if is_tested(node):
            parts.setdefault(POOL, tested)
            return Node("name", DIE)
        if node.kind == "dot":
            return Node("dot", for_each_die(node.parts[0], in_bound=False), node.parts[1])
        operands = _operands(node, definitions)
        alone = next(filter(is_tested, operands), None) if node.kind == "compare" else None
        rewritten = list(node.parts)
        for place, part in enumerate(node.parts):
            if part in operands:
                rewritten[place] = for_each_die(part, in_bound or alone not in (None, part))
            elif isinstance(part, Node):
                rewritten[place] = once(part)
        return Node(node.kind, *rewritten)

    return for_each_die(test, in_bound=False), parts


def _candidates(test):
    """List what could be the tested pool, from the left."""
    match test:
        case Node("and" | "or" | "not", clauses):
            return [found for clause in clauses for found in _candidates(clause)]
        case Node("compare", [_, *sides]):
            return [found for side in sides for found in (side, *_symbol_owners(side))]
    return _symbol_owners(test)


def _symbol_owners(node):
    if node.kind == "arithmetic":
        return [owner for operand in nodes_in(node.parts) for owner in _symbol_owners(operand)]
    return [node.parts[0]] if node.kind == "dot" else []


def _operands(node, definitions):
    """List the parts that a node takes as numbers."""
    match node:
        case Node("call", [name, *arguments]) if isinstance(definitions.get(name), Function):
            parameters, body = definitions[name]
            pairs = zip(parameters, arguments, strict=True)
            return [argument for parameter, argument in pairs if not _needs_pool(body, parameter)]
        case Node("call", [name, *arguments]) if name in OF_NUMBERS or name in definitions:
            return arguments
    return list(nodes_in(node.parts)) if node.kind in _OPERATORS else []


def _needs_pool(node, name):
    """Say whether a definition's body looks at the dice of this argument."""
    match node:
        case Node("call", [function, first, *_]) if function in {*NUMBER_OF_POOLS, *_GIVE_POOLS, "count"}:
            if name in first.names:
                return True
    return any(_needs_pool(part, name) for part in nodes_in(node.parts))


def is_pool(node, definitions, pool_names):
    match node:
        case Node("dice", [_, _, modifiers]):
            return all(letters != "cs" for letters, _, _ in modifiers)
        case Node("cards"):
            return True
        case Node("name", [name]):
            return name in pool_names
        case Node("dot", [Node("name", [profile]), field]):
            return f"{profile}.{field}" in pool_names
        case Node("if", [_, *branches]):
            return any(is_pool(branch, definitions, pool_names) for branch in branches)
        case Node("call", [name, _]) if isinstance(definitions.get(name), Table):
            return any(is_pool(rule, definitions, pool_names) for rule in definitions[name].rules())
        case Node("call", [name, *arguments]) if name in definitions:
            parameters, body = definitions[name]
            pairs = zip(parameters, arguments, strict=True)
            given = {parameter for parameter, argument in pairs if is_pool(argument, definitions, pool_names)}
            return is_pool(body, definitions, (pool_names - set(parameters)) | given)
        case Node("call", [name, *_]):
            return name in _GIVE_POOLS
    return False
