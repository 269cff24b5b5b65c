#!/usr/bin/env lua
local json = require("json")

local Queue = {}
Queue.__index = Queue

--- Makes an empty queue.
-- @param limit how many items it may hold
function Queue.new(limit)
  local self = setmetatable({}, Queue)
  self.limit, self.first, self.last = limit or math.huge, 1, 0
  return self
end

--[[ Adds an item at the back.
A full queue refuses it. ]]
function Queue:push(item)
  local function is_full()
    local count = self.last - self.first + 1
    return count >= self.limit
  end
  assert(not is_full(), "the queue is full, and the item was dropped")
  self.last = self.last + 1
  self[self.last] = item
end

function Queue:peek() return self[self.first] end

Queue.encode = function(self)
  local items = table.move(self, self.first, self.last, 1, {}) -- a plain list
  return json.encode({ items = items, limit = self.limit })
end

local MESSAGES = {
  full = "the queue holds as many items as it may",
  empty = "the queue has no item to give",
  closed = "the queue was closed by its owner",
}

return Queue
