//! Where the user is. The place is kept in the address, so Back returns to it, and each tab's link leads to the place
//! at which that tab was left.
//!
//! A view reads its choices with [`use_place`], and keeps none of them in a state of its own.

use wasm_bindgen::{JsValue, UnwrapThrowExt};
use yew::prelude::*;

use super::route::{Address, Choice, Route, Tab};
use crate::js;

/// The choices that open the log viewer over any tab.
pub(super) const FILE: &str = "file";
pub(super) const LINE: &str = "line";
/// When that line was logged, if the report says so.
pub(super) const LOGGED: &str = "logged";

/// Of several clusters, the one that all tabs show.
pub(super) const CLUSTER: &str = "cluster";

/// The choices that several views have.
pub(super) const FROM: &str = "from";
pub(super) const TO: &str = "to";
pub(super) const NODE: &str = "node";
pub(super) const SEARCH: &str = "search";

pub(super) enum Move {
    /// The browser has changed the address, for a link or for Back.
    Browsed,
    /// Changes the place without a step that Back would undo.
    Choose(Vec<Choice>),
    /// Changes the place in a step that Back undoes.
    Enter(Vec<Choice>),
    /// Goes to another place, as a link does.
    Open(Address),
}

#[derive(Clone, PartialEq)]
pub(super) struct Place {
    address: Address,
    /// One for each tab that was visited, the latest last.
    visited: Vec<Address>,
    /// This is the cluster of the analysis, also while the library is shown.
    cluster: String,
    pub go: Callback<Move>,
}

#[hook]
pub(super) fn use_place() -> Place {
    use_context().expect_throw("the app provides the place")
}

impl Place {
    pub(super) fn route(&self) -> &Route {
        &self.address.route
    }

    /// Empty if nothing is chosen.
    pub(super) fn get(&self, name: &str) -> &str {
        self.address.get(name)
    }

    pub(super) fn setter(&self, name: &'static str) -> Callback<String> {
        self.go.reform(move |value| Move::Choose(vec![(name, value)]))
    }

    /// Leads to where the tab was left.
    pub(super) fn href_of(&self, tab: Tab) -> String {
        let visit = self.visited.iter().find(|address| address.route == Route::Case(tab));
        visit.map_or_else(|| tab.href(), Address::href)
    }

    /// Leads to where the analysis was left.
    pub(super) fn href_of_analysis(&self) -> String {
        self.visited.last().map_or_else(|| Route::default().href(), Address::href)
    }
}

/// For the app, which owns the place.
impl Place {
    pub(super) fn new(go: Callback<Move>) -> Self {
        let mut place = Self { address: Address::default(), visited: Vec::new(), cluster: String::new(), go };
        place.follow(Move::Browsed);
        place
    }

    pub(super) fn follow(&mut self, step: Move) {
        let (address, is_a_step) = match step {
            Move::Browsed => (Address::parse(&js::window().location().hash().unwrap_or_default()), false),
            Move::Choose(choices) => (self.address.clone().with(choices), false),
            Move::Enter(choices) => (self.address.clone().with(choices), true),
            Move::Open(address) => (address, true),
        };
        // A link to a tab names no cluster, and stays in the one that is shown.
        let stays =
            address.get(CLUSTER).is_empty() && matches!(address.route, Route::Case(_)) && !self.cluster.is_empty();
        let address = if stays { address.with([(CLUSTER, self.cluster.clone())]) } else { address };
        if address != self.address || stays {
            write(&address, is_a_step);
        }
        if matches!(address.route, Route::Case(_)) && address.get(CLUSTER) != self.cluster {
            self.cluster = address.get(CLUSTER).to_owned();
            self.visited.clear();
        }
        if let Route::Case(_) = address.route {
            self.visited.retain(|other| other.route != address.route);
            self.visited.push(address.clone().with(cleared(&[FILE, LINE, LOGGED])));
        }
        self.address = address;
    }

    /// What was chosen in one report means nothing in another.
    pub(super) fn start_over(&mut self) {
        self.cluster.clear();
        self.follow(Move::Open(Address::default()));
        self.visited.retain(|address| address.route == self.address.route);
    }
}

pub(super) fn cleared(names: &[&'static str]) -> Vec<Choice> {
    names.iter().map(|&name| (name, String::new())).collect()
}

pub(super) fn go_back() {
    let _ = js::window().history().and_then(|history| history.back());
}

/// A browser refuses changes that come too fast. The next one then brings the address up to date.
fn write(address: &Address, is_a_step: bool) {
    let (Ok(history), href) = (js::window().history(), address.href()) else { return };
    let _ = if is_a_step {
        history.push_state_with_url(&JsValue::NULL, "", Some(&href))
    } else {
        history.replace_state_with_url(&JsValue::NULL, "", Some(&href))
    };
}
