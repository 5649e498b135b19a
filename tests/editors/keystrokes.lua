-- Types callers of a function into an unsaved buffer, and prints as JSON who sees them, and how soon.
-- In the project's root: nvim --clean --headless -l keystrokes.lua FILE NAME KEYSTROKES GRAPHD...
local file, name, keystrokes = arg[1], arg[2], tonumber(arg[3])
local graphd = vim.list_slice(arg, 4)
local id = file .. "::" .. name

local function command(...)
  return vim.list_extend(vim.deepcopy(graphd), { ... })
end

local function shell(...)
  local done = vim.system(command(...)):wait()
  assert(done.code == 0, done.stderr)
  return vim.json.decode(done.stdout)
end

local function names(answer)
  return vim.tbl_map(function(entry) return entry.name end, answer.by_depth["1"] or {})
end

shell("impact", id, "--format", "json") -- waits for the first index
vim.o.swapfile = false
vim.cmd("filetype on")
vim.lsp.config("graphd", { cmd = command("lsp"), filetypes = { "python" }, root_markers = { ".git" } })
vim.lsp.enable("graphd")
vim.cmd.edit(vim.fn.fnameescape(file))
assert(vim.wait(60000, function() return vim.lsp.get_clients({ bufnr = 0 })[1] ~= nil end), "graphd did not attach")
local client = vim.lsp.get_clients({ bufnr = 0 })[1]

local function request(method, params)
  local reply
  local buffer = vim.api.nvim_get_current_buf() -- given 0, Neovim does not send its pending changes first
  client:request(method, params, function(error, result) reply = { error = error, result = result } end, buffer)
  assert(vim.wait(60000, function() return reply ~= nil end, 1), method)
  assert(not reply.error, vim.inspect(reply.error))
  return reply.result
end

vim.fn.search("def \\zs" .. name .. "(")
local item = request("textDocument/prepareCallHierarchy", vim.lsp.util.make_position_params(0, client.offset_encoding))[1]

local function callers()
  return vim.tbl_map(function(call) return call.from.name end, request("callHierarchy/incomingCalls", { item = item }))
end

local report, caller = { milliseconds = {} }, "typed"
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "def " .. caller .. "():", "    return " .. name .. "('//')" })
for _ = 0, keystrokes do
  vim.fn.search("def " .. caller .. "\\zs(")
  caller = caller .. "x"
  local started = vim.uv.hrtime()
  vim.cmd("normal! ix")
  report.editor = callers()
  table.insert(report.milliseconds, math.floor((vim.uv.hrtime() - started) / 1e5) / 10)
  assert(vim.list_contains(report.editor, caller), caller .. " is not in " .. vim.inspect(report))
  vim.wait(200)
end
report.shell = names(shell("impact", id, "--format", "json"))
local lenses = request("textDocument/codeLens", { textDocument = vim.lsp.util.make_text_document_params() })
report.lens = request("codeLens/resolve", vim.iter(lenses):find(function(lens) return lens.data == id end)).command.title

local channel = vim.fn.sockconnect("pipe", shell("start", "--format", "json").socket, { rpc = true })
local question = { ids = { id }, require_fresh = true }
report.socket = names(vim.rpcrequest(channel, "explain_change_impact", question))
vim.rpcnotify(channel, "set_overlay", { path = file, text = table.concat(vim.fn.getline(1, "$"), "\n") })
report.socket_with_overlay = names(vim.rpcrequest(channel, "explain_change_impact", question))

client:stop()
io.stdout:write(vim.json.encode(report), "\n")
