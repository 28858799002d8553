//! Names the repository that a run worked in.

use std::collections::BTreeSet;
use std::path::Path;

use super::fields::{first, string};
use crate::log::Conversation;

/// `owner/name`, from the address of a git remote. Credentials in the address are left behind.
pub fn from_remote(url: &str) -> Option<String> {
    let address = url.rsplit('@').next()?.trim_end_matches('/').trim_end_matches(".git");
    let mut parts = address.rsplit(['/', ':']);
    let (name, owner) = (parts.next()?, parts.next()?);
    Some(format!("{owner}/{name}"))
}

/// The name for a run whose transcript has no remote: its benchmark's, or its checkout's folder.
pub fn of(conversation: &Conversation) -> String {
    let checkout = checkout(conversation);
    let folder = checkout.rsplit('/').next().unwrap_or_default();
    let instance = from_instance(&conversation.id).or_else(|| from_instance(folder));
    instance.unwrap_or(checkout)
}

/// The folder of a run's main checkout, as far as its path tells.
pub fn checkout(conversation: &Conversation) -> String {
    let root = conversation.root.as_deref().unwrap_or_default().replace('\\', "/");
    ["/.worktrees/", "/.claude/worktrees/"]
        .into_iter()
        .fold(&*root, |path, marker| path.split_once(marker).map_or(path, |(main, _)| main))
        .to_owned()
}

/// The remotes that a run pushed to, fetched from, listed as `origin`, or opened a pull request in.
pub fn mentioned(conversation: &Conversation) -> BTreeSet<String> {
    const COMMANDS: [&str; 5] = ["git push", "git fetch", "git pull", "git remote", "gh pr create"];
    let calls = conversation.turns.iter().flat_map(|turn| &turn.calls).filter(|call| {
        let command = string(first([&call.input["command"], &call.input["cmd"]]));
        COMMANDS.iter().any(|known| command.contains(known))
    });
    let remote = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["To" | "From", url] | ["origin", url, "(fetch)"] if url.contains(':') => from_remote(url),
        [url] if url.starts_with("https://") => from_remote(url.split_once("/pull/")?.0),
        _ => None,
    };
    calls.flat_map(|call| call.output.lines()).filter_map(remote).collect()
}

/// The `origin` of the repository that has this git folder.
pub fn origin(git_folder: &Path) -> Option<String> {
    let config = std::fs::read_to_string(git_folder.join("config")).ok()?;
    let section = config.split_once("[remote \"origin\"]")?.1.lines().map(str::trim);
    let mut settings = section.take_while(|line| !line.starts_with('['));
    settings
        .find_map(|line| from_remote(line.strip_prefix("url")?.trim().strip_prefix('=')?.trim()))
}

/// Benchmarks call a task `owner__name-123`, and give each its own checkout.
fn from_instance(id: &str) -> Option<String> {
    let (repo, number) = id.rsplit_once('-')?;
    let (owner, name) = repo.split_once("__")?;
    number.parse::<u32>().ok().map(|_| format!("{owner}/{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_remote_gives_one_name() {
        for url in ["git@example.com:acme/shop.git", "https://me:pw@example.com/acme/shop/"] {
            assert_eq!(from_remote(url).unwrap(), "acme/shop");
        }
        assert_eq!(from_remote("https://me:pw@example.com/shop").unwrap(), "example.com/shop");
    }

    #[test]
    fn checkouts_of_one_repository_share_a_name() {
        let name = |root: &str| of(&Conversation { root: Some(root.into()), ..Default::default() });
        assert_eq!(name("/src/shop/.worktrees/2"), "/src/shop");
        assert_eq!(name(r"C:\src\shop\.claude\worktrees\fix"), "C:/src/shop");
        assert_eq!(name("/runs/acme__my-shop-12"), "acme/my-shop");
    }
}
