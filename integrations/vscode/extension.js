const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["yaml", "helm", "ansible", "json", "ini", "properties"];
const SETTINGS = "clusterAuditor";

let client;

async function start() {
  const command = vscode.workspace.getConfiguration(SETTINGS).get("path");
  const documentSelector = LANGUAGES.map((language) => ({ scheme: "file", language }));
  client = new LanguageClient(
    SETTINGS,
    "cluster-auditor",
    { command, args: ["lsp"] },
    { documentSelector },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `Cannot run "${command} lsp". Install cluster-auditor, or set ${SETTINGS}.path.`,
    );
  }
}

async function stop() {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

async function restart() {
  await stop();
  await start();
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.commands.registerCommand(`${SETTINGS}.restart`, restart),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration(`${SETTINGS}.path`) && restart(),
    ),
  );
  return start();
};

exports.deactivate = stop;
