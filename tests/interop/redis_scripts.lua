-- Each line is a script whose reply from Koine must be that from redis-server.

-- Results
return {1, 2.9, -2.9, 'a', true, false, {}, {{'deep'}}, nil, 'lost'}
return
return 1e30
return 0/0
return {KEYS, ARGV, #KEYS}
return {ok = 'fine\r\nthanks'}
return {err = 'MY error'}
return {{err = 'inner'}, {ok = 'inner'}, {err = 1}}
return {{double = 1.5}, {double = 1/0}, {big_number = '123'}, {map = {a = 1}}, {set = {a = 1}}}
return {verbatim_string = {format = 'md', string = 'text'}}
return {type, coroutine.create(function() end), cjson.null}
return setmetatable({}, {__index = function() return 1 end})
redis.setresp(3) return {true, false}

-- The redis library
return {redis.error_reply('word'), redis.error_reply('-MY two\r\n'), redis.error_reply(1)}
return {redis.status_reply('FINE'), redis.status_reply()}
return {redis.sha1hex(''), redis.sha1hex('abc'), redis.sha1hex(12), redis.sha1hex({})}
return redis.sha1hex()
return {redis.replicate_commands(), redis.LOG_WARNING, redis.REPL_ALL, redis.REDIS_VERSION:sub(1, 2)}
redis.set_repl(redis.REPL_ALL) redis.log(redis.LOG_DEBUG, 'a', 1, {})
redis.log(1)
redis.log('a', 'b')
redis.log(9, 'b')
redis.setresp(4)
return redis.call()
return redis.call('nothing')
return redis.call('llen')
return redis.call('llen', {})
return redis.call('multi')
return redis.call('eval', 'return 1', 0)
return redis.call('script', 'flush')
return redis.call('ping')
return redis.call('ping').ok
return redis.pcall('lset', 'missing', 0, 0)
return redis.pcall('lset', 'missing', 0, 0).err
return {pcall(redis.call, 'lset', 'missing', 0, 0)}
return {xpcall(function() redis.call('lset', 'missing', 0, 0) end, function(e) return e.err end)}
return type(redis.call('lpop', 'missing'))
redis.setresp(3) return type(redis.call('lpop', 'missing'))
redis.call('rpush', 'n', 1, 0.1, -0, 1e15, 1e17, 2^53, 1/3, 1/0) return redis.call('lpop', 'n', 9)
redis.call('rpush', 'kept', 'a') error('then')
return redis.call('lrange', 'kept', 0, -1)

-- Errors
return +
error('text')
error('text', 0)
error({err = 'MY table'})
error()
error(12)
local t = nil return t.field
return unknown
created = 1
redis.call = 1
string.rep = nil
rawset(_G, 'a', 1)
setmetatable(_G, {})
return {pcall(error, 'a'), select(2, pcall(error)), pcall(function(...) return ... end, 1, 2)}
return {xpcall(function() return 1, 2 end, error)}
return {xpcall(function() error('a') end, function(e) return e .. '!' end)}
local function f() return 1 + f() end return f()
return {pcall(unpack, {}, 1, 1e6)}
return {pcall(unpack, {}, 0, 2^31 - 1)}
return {#{unpack({}, 1, 7000)}, unpack({1, 2, 3}, 2), unpack({1, 2, 3}, -1, -2)}

-- Lua's own libraries
return {loadstring('return 1 + ...')(2), select(2, loadstring('+'))}
return {('ab'):rep(3), ('ab'):rep(0), ('ab'):rep(-1), (''):rep(1000), #('abc'):rep(1001)}
local t = {3, 1, 2} table.sort(t) table.insert(t, 1, 0) return t
local t = {'a', 'c', 'b'} table.sort(t, function(a, b) return a > b end) return t
local t = {1, 2, 3} table.insert(t, 4) return {table.remove(t, 2), table.remove(t), t, table.remove(t, 9)}
table.insert({})
local n = 0 for _ in pairs(bit) do n = n + 1 end return {n, type(rawget(_G, 'redis'))}
math.randomseed(7) return {math.random(1000), math.random(5, 9), tostring(math.random())}
return math.random(0)
return coroutine.wrap(function(a) coroutine.yield(redis.call('llen', a)) end)('kept')
return {tostring(1e15), tostring(101), tonumber('0x10'), string.format('%5.2f %q', 1, 'a\n')}

-- Patterns
return {('a.b'):find('.', 1, true), ('abc'):find('b', -10), ('abc'):find('', 10), ('a\0b'):find('\0b')}
return {('key = value'):match('^(%w+)%s*=%s*(%w+)$')}
return {('f(a(b))c'):match('%b()'), ('THE (quick) fox'):find('%f[%a]%l+')}
return {('abab'):match('(ab)%1'), ('abc'):match('()b()')}
return {('hello world'):gsub('o', '%0%0%%'), ('abc'):gsub('', '-'), ('abc'):gsub('%w', '%1.', 2)}
return {('a b c'):gsub('%a', {a = 1, b = false}), ('a b'):gsub('%a', string.upper), ('aa'):gsub('^a', '')}
local t = {} for k, v in ('a=1, b=2'):gmatch('(%w+)=(%w+)') do t[#t + 1] = v .. k end return t
return ('a'):gsub('a', '%2')
return ('a'):gsub('a', function() return {} end)
return ('a'):gsub('a', true)

-- bit and struct
return {bit.tobit(2^32 + 5), bit.bnot(0), bit.band(7, 6, 12), bit.bor(1, 2), bit.bxor(5, 1), bit.tobit(2.5)}
return {bit.lshift(1, 31), bit.rshift(-1, 28), bit.arshift(-256, 4), bit.rol(-2, 33), bit.ror(1, 1)}
return {bit.bswap(0x12345678), bit.tohex(255), bit.tohex(-1, -4), bit.tohex(1, 20), bit.tohex(1, -2^31)}
return bit.band('a')
return struct.pack('>bBhHi3Ilfd<I2sc2c0x', -1, 255, -2, 2, -3, 3, -4, 1.5, 0.1, 258, 's', 'cut', 'all')
return {struct.unpack('>bi3<Hsc2', '\255\255\255\253\1\2abc\0de')}
return {struct.unpack('dLc0', struct.pack('dLc0', 7, 3, 'abc'))}
return {struct.size('!4bid'), struct.pack('!bd', 1, 2), struct.unpack('B', 'ab', 2)}
return struct.unpack('i', 'a')
return struct.pack('y')

-- cjson
return cjson.encode({1, 'a/"\\\b\t\n\f\r\0\31\127\200', true, {}, cjson.null, {a = {1.5}}})
return cjson.encode({123456789012345, 1e100, 0.1, -0, 1/3, 2^53, 1e-7})
return cjson.encode({[1] = 1, [3] = 3})
return cjson.encode({[1.5] = 1})
return cjson.encode({[20] = 1})
return cjson.encode({[true] = 1})
return cjson.encode(1/0)
return cjson.encode(type)
return cjson.encode()
local t = {} t[1] = t return cjson.encode(t)
return cjson.encode(cjson.decode('{"uuid":"a/b","attempts":0,"data":{"x":[],"y":null},"id":1.0}'))
return cjson.decode(' [1, -2.5e1, "\\u00e9\\u20ac\\ud83d\\ude00\\/\\n\\u0000", true, false, null, 0x10, +1] ')
return {tostring(cjson.decode('1e400')), tostring(cjson.decode('NaN')), cjson.decode('null') == cjson.null}
return cjson.decode(('['):rep(1001))
return cjson.decode('"\\ud83d"')
return cjson.decode('a\0')
local json = cjson.new() json.encode_sparse_array(true) return json.encode({[20] = 1})
local json = cjson.new() json.encode_number_precision(3) return json.encode(1/3)
local json = cjson.new() json.encode_invalid_numbers('null') return json.encode(1/0)
local json = cjson.new() json.decode_invalid_numbers(false) return json.decode('0x1')
local json = cjson.new() json.decode_max_depth(1) return json.decode('[[]]')
return {cjson.encode_keep_buffer(), cjson.encode_max_depth(), cjson.encode_sparse_array()}

-- cmsgpack
return cmsgpack.pack(0, 127, 128, 256, 2^16, 2^32, -1, -32, -33, -129, -2^15 - 1, -2^31 - 1, 2^63, -2^63)
return cmsgpack.pack(0.5, 0.1, 1/0, true, false, nil, type, '', ('a'):rep(32), ('a'):rep(256))
return cmsgpack.pack({}, {1, {2}}, {a = 1}, {[2] = 1}, {('a'):rep(16):byte(1, -1)})
local t = {} t[1] = t return cmsgpack.pack(t)
return cmsgpack.pack()
return {cmsgpack.unpack(cmsgpack.pack(-200, 70000, 2^40, ('a'):rep(70000), {1, {2}}, true))}
return cjson.encode({cmsgpack.unpack(cmsgpack.pack({a = {b = 0.1}}, 0.5))})
return {cmsgpack.unpack_one('\1\2\3', 1)}
return {cmsgpack.unpack_limit('\1\2\3', 5, 1)}
return cmsgpack.unpack_one('\1', 2)
return cmsgpack.unpack('\146\1')
return cmsgpack.unpack('\221\255\255\255\255')
return cmsgpack.unpack('\193')
