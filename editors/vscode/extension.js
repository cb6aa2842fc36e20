// Starts `abduce lsp` for .tac files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("abduce").get("command"), args: ["lsp"] };
  client = new LanguageClient("abduce", server, { documentSelector: [{ language: "tac" }] });
  return client.start();
};

exports.deactivate = () => client?.stop();
