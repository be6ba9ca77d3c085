-- Run in a copy of the starter library. It leaves `Mana` renamed to `Stärke` on disk.

local function wait(what, is_done)
  assert(vim.wait(60000, is_done, 10), "gave up waiting for " .. what)
end

local function find(text)
  vim.cmd("normal! gg")
  assert(vim.fn.search("\\V" .. text) > 0, "there is no " .. text)
end

local function errors(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.ERROR })
end

local function any_buffer_has(text)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n"):find(text, 1, true) then
      return true
    end
  end
end

local function open(file)
  vim.cmd("edit " .. file)
  wait("the server", function()
    local _, client = next(vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0))
    return client and client.initialized
  end)
end

local function session()
  vim.o.hidden = true
  open("abilities.ron")

  find('"Burn": (')
  local line = vim.api.nvim_get_current_line()
  vim.api.nvim_set_current_line((line:gsub("Burn", "Bern")))
  wait("an error in another file", function() return #errors(vim.fn.bufadd("scenarios.ron")) == 1 end)
  vim.api.nvim_set_current_line(line)
  wait("the errors to go", function() return #errors(nil) == 0 end)

  find("Commit,")
  line = vim.api.nvim_get_current_line()
  local row = vim.fn.line(".")
  vim.api.nvim_set_current_line('                /* 😀 */ Wait("target.MaxH')
  wait("the syntax error alone", function() return #errors(0) == 1 and #errors(nil) == 1 end)
  vim.o.virtualedit = "onemore"
  vim.cmd("normal! $l")
  local labels = {}
  local answers = vim.lsp.buf_request_sync(0, "textDocument/completion", vim.lsp.util.make_position_params(0, "utf-16"), 60000)
  for _, item in ipairs(select(2, next(answers)).result.items) do
    labels[item.label] = true
  end
  assert(labels.MaxHealth and not labels.Apply, vim.inspect(labels))

  find("cooldown: 4")
  vim.lsp.buf.hover()
  wait("the hover", function() return any_buffer_has("worked out at the commit") end)

  find("Power * 25%")
  vim.lsp.buf.definition()
  wait("the jump", function() return vim.api.nvim_get_current_line():find('"Power": (', 1, true) end)
  assert(vim.fn.expand("<cword>") == "Power")
  vim.api.nvim_buf_set_lines(vim.fn.bufnr("abilities.ron"), row - 1, row, true, { "/* 😀 */ Pay({\"Mana\": 0}), " .. line })
  wait("the file to be whole", function() return #errors(nil) == 0 end)

  open("scenarios.ron")
  find("Mana ==")
  vim.lsp.buf.rename("Stärke")
  wait("the rename", function() return vim.api.nvim_get_current_line():find("ada.Stärke", 1, true) end)
  vim.cmd("wall")

  local window = vim.api.nvim_get_current_win()
  vim.lsp.buf.references()
  wait("the references", function() return #vim.fn.getqflist() == 5 end)
  vim.api.nvim_set_current_win(window)

  find("== 65")
  vim.api.nvim_set_current_line((vim.api.nvim_get_current_line():gsub("65", "66")))
  vim.cmd("GasRun")
  wait("the failure", function() return #errors(vim.fn.bufnr("scenarios.ron")) == 1 end)
  wait("the timeline", function() return any_buffer_has("a firebolt hits and then burns\n") end)
end

local passed, problem = xpcall(session, debug.traceback)
if not passed then
  io.stderr:write("\n" .. problem .. "\n")
end
vim.cmd(passed and "qall!" or "cquit")
