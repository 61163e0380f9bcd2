-- The least of REAPER that the bridge needs, for running it under another Lua than the stand-in's.
local folder, state, deferred = ..., {}, nil

local function files(path)
  local names, listing = {}, io.popen(("ls %q"):format(path))
  for name in listing:lines() do names[#names + 1] = name end
  listing:close()
  return names
end

_G.reaper = {
  GetResourcePath = function() return folder end,
  GetAppVersion = function() return "6.0" end,
  GetExtState = function(_, key) return state[key] or "" end,
  SetExtState = function(_, key, value) state[key] = value end,
  EnumerateFiles = function(path, index) return files(path)[index + 1] end,
  EnumProjects = function() return io.stdout end,
  GetProjectStateChangeCount = function() return 0 end,
  TimeMap2_QNToTime = function(_, quarters) return quarters / 2 end,
  file_exists = function() return true end,
  genGuid = function() return "{0}" end,
  time_precise = os.clock,
  atexit = function() end,
  defer = function(callback) deferred = callback end,
}

dofile(folder .. "/Scripts/saaga_bridge.lua")
while true do deferred() end
