"""Everything that is kept, in Redis. Each change of state is one Lua operation, in `lua/`."""
