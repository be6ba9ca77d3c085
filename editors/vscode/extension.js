const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start() {
  const settings = vscode.workspace.getConfiguration("gas");
  client = new LanguageClient(
    "gas",
    { command: settings.get("path"), args: ["lsp"] },
    {
      documentSelector: [{ scheme: "file", language: "ron" }],
      initializationOptions: { libraries: settings.get("libraries") },
    },
  );
  return client.start();
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

function runAtCursor() {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const { line, character } = editor.selection.active;
  return vscode.commands.executeCommand("gas.runScenario", editor.document.uri.toString(), { line, character });
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand("gas.runAtCursor", runAtCursor),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("gas") && stop().then(start)),
  );
  // The client reports a failure itself. Staying active lets a mended `gas.path` take effect.
  return start().catch(() => {});
};

exports.deactivate = stop;
