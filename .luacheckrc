-- What Lua 5.3 and 5.4 share: REAPER 6 runs the one and REAPER 7 the other.
std = "lua53"
read_globals = { "reaper" }
-- The stand-in plays REAPER's part, so it defines the API.
files["reaper/standin/lua"] = { globals = { "reaper" } }
