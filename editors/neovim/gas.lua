-- `gas lsp` for Neovim 0.7 and later, with no plugin. Copy this file to ~/.config/nvim/plugin/.

local server

local function show_timeline(refusal, result)
  if refusal then
    return vim.notify(refusal.message, vim.log.levels.ERROR)
  end
  vim.cmd("botright new | setlocal buftype=nofile bufhidden=wipe nowrap")
  vim.api.nvim_buf_set_lines(0, 0, -1, true, vim.split(result.timeline, "\n"))
end

-- Code actions and lenses come here too.
vim.lsp.commands["gas.runScenario"] = function(command)
  local request = { command = command.command, arguments = command.arguments }
  vim.lsp.buf_request(0, "workspace/executeCommand", request, show_timeline)
end

local function run_at_cursor()
  local place = vim.lsp.util.make_position_params(0, "utf-16")
  local arguments = { place.textDocument.uri, place.position }
  vim.lsp.commands["gas.runScenario"]({ command = "gas.runScenario", arguments = arguments })
end

local function start(buffer)
  -- With `showDocument`, each timeline would also take the scenario's window.
  local options = { showDocument = false }
  local config = { name = "gas", cmd = { "gas", "lsp" }, root_dir = vim.fn.getcwd(), init_options = options }
  if vim.lsp.start then
    return vim.lsp.start(config, { bufnr = buffer })
  end
  server = server and vim.lsp.get_client_by_id(server) and server or vim.lsp.start_client(config)
  vim.lsp.buf_attach_client(buffer, server)
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  pattern = "*.ron",
  callback = function(event)
    start(event.buf)
    vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.api.nvim_buf_create_user_command(event.buf, "GasRun", run_at_cursor, {})
  end,
})
