-- Webhooks that are still to be delivered. Each holds a copy of its job, which may go before it.

local function post_webhook(id, describe)
  local owner, url = unpack(call('HMGET', key('job', id), 'owner', 'webhook'))
  if not url then return end
  call('HSET', key('delivery', id), 'owner', owner, 'url', url, 'job', cjson.encode(describe(id)))
  call('ZADD', key('outbox'), now, id)
end

-- A claim only puts a delivery off, so it falls due again if its claimant dies.
function operations.claim_deliveries(most, seconds)
  local claimed = {}
  for i, id in ipairs(call('ZRANGEBYSCORE', key('outbox'), '-inf', now, 'LIMIT', 0, most)) do
    call('ZADD', key('outbox'), now + seconds, id)
    local delivery = call('HMGET', key('delivery', id), 'owner', 'url', 'failures', 'job')
    claimed[i] = {delivery[1], delivery[2], delivery[3] or 0, cjson.decode(delivery[4])}
  end
  return claimed
end

function operations.postpone_delivery(id, seconds)
  if not call('ZSCORE', key('outbox'), id) then return end
  call('HINCRBY', key('delivery', id), 'failures', 1)
  call('ZADD', key('outbox'), now + seconds, id)
end

function operations.close_delivery(id, status)
  if call('ZREM', key('outbox'), id) == 0 then return end
  call('DEL', key('delivery', id))
  if call('EXISTS', key('job', id)) == 1 then
    call('HSET', key('job', id), 'webhook_status', status)
  end
end

function operations.webhook_secret(owner, fresh)
  call('HSETNX', key('webhook-secrets'), owner, fresh)
  return call('HGET', key('webhook-secrets'), owner)
end
