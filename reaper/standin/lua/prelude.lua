-- The parts of REAPER's Lua that are easiest to say in Lua. Runs before each script.

local record = ...
local deferred, at_exit = {}, {}

function reaper.defer(callback) deferred[#deferred + 1] = callback end

function reaper.atexit(callback) at_exit[#at_exit + 1] = callback end

local open, rename, remove = io.open, os.rename, os.remove

local function exists(path)
  local file = open(path, "rb")
  return file and file:close()
end

-- luacheck: push ignore 122
function io.open(path, mode)
  record("io.open")
  return open(path, mode)
end

-- As on Windows.
function os.rename(from, to)
  if exists(to) then return nil, to .. ": File exists", 17 end
  local done, message, code = rename(from, to)
  if done then record("os.rename " .. to:match("%w*$")) end
  return done, message, code
end

function os.remove(path)
  record("os.remove")
  return remove(path)
end
-- luacheck: pop

return {
  run_deferred = function()
    local due = deferred
    deferred = {}
    for _, callback in ipairs(due) do callback() end
  end,
  exit = function()
    for _, callback in ipairs(at_exit) do callback() end
  end,
}
