//! Computes change notifications by comparing what a subscriber would be served before and after an edit.

use std::collections::BTreeMap;
use std::sync::Arc;

use rmcp::model::{
    ResourceUpdatedNotification, ResourceUpdatedNotificationParam, ServerNotification, SubscriptionFilter, Tool,
};
use sklink_compiler::Digest;
use sklink_runtime::SkillInfo;

use super::resources::resolve_uri;
use super::server::Server;
use super::uri::SkillUri;

/// The maximum number of resource subscriptions per client. Each resource is read again after every edit.
pub(super) const MAX_RESOURCE_SUBSCRIPTIONS: usize = 1_000;

/// A client's subscriptions, each with its last observed value.
#[derive(Default)]
pub(super) struct Subscriptions {
    tools: Option<Vec<Tool>>,
    skills: Option<Arc<[SkillInfo]>>,
    /// `None` for a resource that cannot be served.
    resources: BTreeMap<String, Option<Digest>>,
}

impl Subscriptions {
    pub(super) fn new(server: &Server, filter: &SubscriptionFilter) -> Self {
        let uris = filter.resource_subscriptions.iter().flatten();
        Self {
            tools: (filter.tools_list_changed == Some(true)).then(|| server.list_tools()),
            skills: (filter.resources_list_changed == Some(true)).then(|| server.get_runtime().skills()),
            resources: uris.map(|uri| (uri.clone(), compute_resource_digest(server, uri))).collect(),
        }
    }

    /// Returns `false` if the subscription limit is reached.
    pub(super) fn add_resource(&mut self, server: &Server, uri: String) -> bool {
        let has_capacity = self.resources.len() < MAX_RESOURCE_SUBSCRIPTIONS || self.resources.contains_key(&uri);
        if has_capacity {
            self.resources.entry(uri).or_insert_with_key(|uri| compute_resource_digest(server, uri));
        }
        has_capacity
    }

    pub(super) fn remove_resource(&mut self, uri: &str) {
        self.resources.remove(uri);
    }

    /// A notification for each subscription whose value changed since the last call.
    pub(super) fn collect_notifications(&mut self, server: &Server) -> Vec<ServerNotification> {
        let mut notifications = Vec::new();
        if self.tools.as_mut().is_some_and(|tools| update_value(tools, server.list_tools())) {
            notifications.push(ServerNotification::ToolListChangedNotification(Default::default()));
        }
        if self.skills.as_mut().is_some_and(|skills| update_value(skills, server.get_runtime().skills())) {
            notifications.push(ServerNotification::ResourceListChangedNotification(Default::default()));
        }
        for (uri, known) in &mut self.resources {
            if update_value(known, compute_resource_digest(server, uri)) {
                let updated = ResourceUpdatedNotification::new(ResourceUpdatedNotificationParam::new(uri));
                notifications.push(ServerNotification::ResourceUpdatedNotification(updated));
            }
        }
        notifications
    }
}

/// Returns whether the new value differs.
fn update_value<T: PartialEq>(known: &mut T, new: T) -> bool {
    std::mem::replace(known, new) != *known
}

fn compute_resource_digest(server: &Server, uri: &str) -> Option<Digest> {
    let SkillUri { skill, path } = resolve_uri(server.get_runtime(), uri).ok()?;
    server.get_runtime().resource(&skill, &path).ok().map(|file| Digest::from_bytes(&file.bytes))
}
