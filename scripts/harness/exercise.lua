-- Works each part of Lua, and prints what must be the same on every machine.
local function digest(text)
    local hash = 0xcbf29ce484222325
    for i = 1, #text do
        hash = (hash ~ text:byte(i)) * 0x100000001b3
    end
    return string.format("%016x", hash)
end

math.randomseed(7)
local numbers = {}
for i = 1, 50000 do
    numbers[i] = math.random(math.mininteger, math.maxinteger) // math.random(1, 1 << i % 62)
end
table.sort(numbers)
local text = table.concat(numbers, " ")
print("integers", digest(text))
print("patterns", digest((text:gsub("(%d)(%d+)%1", function(edge, middle) return middle:reverse() .. edge end))))

local floats = {}
for i = 1, 20000 do
    local x = math.sqrt(i) / (math.random() + 1e-9) % 1e5
    floats[i] = string.format("%.17g %a %d", x, tonumber(tostring(x)), math.floor(x)) .. string.pack(">f<d", x, -x)
end
print("floats", digest(table.concat(floats)))

local function tree(depth)
    return depth > 0 and {tree(depth - 1), tree(depth - 1)} or {}
end
local function walk(node, depth)
    coroutine.yield(depth)
    for _, child in ipairs(node) do
        walk(child, depth + 1)
    end
end
local depths = 0
for depth in coroutine.wrap(function() walk(tree(15), 0) end) do
    depths = depths * 3 + depth
end
print("coroutines", depths)

local function nest(depth)
    if depth == 0 then
        error({unwound = 0})
    end
    local _, problem = pcall(nest, depth - 1)
    error({unwound = problem.unwound + depth})
end
print("errors", select(2, pcall(nest, 150)).unwound)

local file = assert(io.tmpfile())
file:write(text)
file:seek("set", 1000)
print("files", digest(file:read("a")))
