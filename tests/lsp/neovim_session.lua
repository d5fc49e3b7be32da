-- Edits pods.yaml without saving, fixes service.yaml, and writes what Neovim showed to seen.json.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 20), "no " .. what)
end

local function session()
  vim.cmd.edit("pods.yaml")
  wait_for("client", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  vim.cmd("%s/name: http/name: htpt/")
  wait_for("diagnostic", function()
    return #vim.diagnostic.get() > 0
  end)
  local found = vim.diagnostic.get()[1]
  seen.code, seen.file = found.code, vim.fs.basename(vim.api.nvim_buf_get_name(found.bufnr))

  vim.cmd.edit(seen.file)
  wait_for("client", function()
    return #vim.lsp.get_clients({ bufnr = 0 }) > 0
  end)
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.hover()
  wait_for("hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local hover = vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(hover, 0, -1, false), "\n")

  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred
    end,
  })
  wait_for("fix", function()
    return #vim.diagnostic.get() == 0
  end)
  seen.fixed = vim.trim(vim.api.nvim_get_current_line())

  vim.lsp.buf.definition()
  wait_for("jump", function()
    return vim.fn.expand("%:t") == "pods.yaml"
  end)
  seen.definition = vim.trim(vim.api.nvim_get_current_line())

  vim.lsp.buf.references({ includeDeclaration = false }, {
    on_list = function(list)
      seen.reference = vim.trim(list.items[1].text)
    end,
  })
  wait_for("reference", function()
    return seen.reference ~= nil
  end)

  vim.cmd.edit(seen.file)
  vim.fn.search("targetPort: \\zs")
  local at = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", at, 120000))
  seen.completion = answer.result[1].label
end

seen.error = select(2, pcall(session))
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
vim.cmd("qall!")
