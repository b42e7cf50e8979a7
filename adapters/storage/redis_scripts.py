"""The Lua scripts that make each operation on Redis atomic.

A key is a hash (state and lease), a list (the log) and a hash (event id to place in the log). Each namespace
also has a sorted set of its keys by the time of their last commit.
"""

_PRELUDE = """
local prefix, key = KEYS[1], ARGV[1]
local ages = prefix .. 'ages'
local function parts(key)
    return prefix .. 'record:' .. key, prefix .. 'log:' .. key, prefix .. 'ids:' .. key
end
local record, log, ids = parts(key)
local function now()
    local time = redis.call('TIME')
    return time[1] + time[2] / 1e6
end
local function is_held(record) return tonumber(redis.call('HGET', record, 'held_until') or 0) > now() end
local function held_by(holder) return redis.call('HGET', record, 'holder') == holder end
local function row()
    local found = redis.call('HMGET', record, 'version', 'state', 'stamp')
    return {tonumber(found[1] or 0), found[2] or '', found[3] or ''}
end
local function remove(key)
    redis.call('UNLINK', parts(key))
    redis.call('ZREM', ages, key)
end
"""

ACQUIRE = f"""{_PRELUDE}
if is_held(record) and not held_by(ARGV[2]) then return nil end
redis.call('HSET', record, 'holder', ARGV[2], 'held_until', now() + ARGV[3])
redis.call('ZADD', ages, 'NX', 0, key)  -- So that expiry finds a key whose first holder died.
local found = row()
found[4] = 1 - redis.call('HEXISTS', ids, ARGV[4])
return found
"""

RENEW = f"""{_PRELUDE}
if held_by(ARGV[2]) then redis.call('HSET', record, 'held_until', now() + ARGV[3]) end
"""

RELEASE = f"""{_PRELUDE}
if not held_by(ARGV[2]) then return nil end
redis.call('HDEL', record, 'holder', 'held_until')
if redis.call('EXISTS', record) == 0 then remove(key) end
"""

READ = f"{_PRELUDE} return row()"

WRITE = f"""{_PRELUDE}
local version, holder = tonumber(ARGV[2]), ARGV[3]
if tonumber(redis.call('HGET', record, 'version') or 0) ~= version then return 0 end
if holder ~= '' and not held_by(holder) then return 0 end
redis.call('HSET', record, 'version', version + 1, 'stamp', ARGV[4], 'state', ARGV[5])
redis.call('ZADD', ages, now(), key)
if ARGV[6] == '1' then redis.call('HDEL', record, 'holder', 'held_until') end
for i = 7, #ARGV, 2 do
    local seq = redis.call('RPUSH', log, ARGV[i + 1])
    if ARGV[i] ~= '' then redis.call('HSET', ids, ARGV[i], seq) end
end
return 1
"""

EVENTS = f"{_PRELUDE} return redis.call('LRANGE', log, ARGV[2], ARGV[3])"

FIND = f"""{_PRELUDE}
local seq = tonumber(redis.call('HGET', ids, ARGV[2]))
return seq and {{seq, redis.call('LINDEX', log, seq - 1)}}
"""

CLEAR = f"""{_PRELUDE}
if not held_by(ARGV[2]) then return 0 end
redis.call('HDEL', record, 'version', 'stamp', 'state')
redis.call('UNLINK', log, ids)
return 1
"""

DELETE = f"{_PRELUDE} remove(key)"

EXPIRE = f"""{_PRELUDE}
local cutoff, limit = now() - ARGV[2], tonumber(ARGV[3])
local removed, held = 0, 0
while removed < limit do
    local old = redis.call('ZRANGEBYSCORE', ages, '-inf', cutoff, 'LIMIT', held, 1)[1]
    if not old then break end
    if is_held((parts(old))) then
        held = held + 1
    else
        remove(old)
        removed = removed + 1
    end
end
return removed
"""
