//! What the rules make of records, apart from when and where those were logged. Repeats mostly share one message.

mod search;

use foldhash::HashMap;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

pub(crate) use self::search::{NamedValues, Places};
use crate::captures::{Captures, CapturesBuilder, Layout, Slot, ValueHash, ValueId, Values};
use crate::rule::Kind;

index_vec::define_index_type! {
    /// The position of a message's first word in its list. Equal messages can have different ones.
    pub(crate) struct MessageId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

index_vec::define_index_type! {
    pub(super) struct FormId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// Its captures `C` are a builder at first, and then a stored set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Message<C> {
    pub kind: Kind,
    /// This is the position of the `[[match]]` that fitted, among those of its kind.
    pub wording: u16,
    /// The record was logged as a warning or worse.
    pub is_alarming: bool,
    pub captures: C,
}

/// All of a message but its own values.
pub(crate) type Form = Message<Layout>;

impl<C> Message<C> {
    pub(crate) fn with<D>(&self, captures: D) -> Message<D> {
        Message { kind: self.kind, wording: self.wording, is_alarming: self.is_alarming, captures }
    }
}

impl Message<&CapturesBuilder<'_>> {
    #[inline]
    pub(super) fn form_hash(&self) -> u64 {
        let seed = u64::from(self.kind.0) << 32 | u64::from(self.wording) << 1 | u64::from(self.is_alarming);
        self.captures.layout_hash(seed)
    }
}

/// The messages of one thread, and later those of all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct MessageList {
    /// Each message has a word for its [`FormId`], and then one for each of its own [values](ValueId).
    words: Vec<u32>,
    forms: IndexVec<FormId, Form>,
    values: Values,
    #[serde(skip)]
    forms_by_hash: HashMap<u64, FormId>,
}

impl MessageList {
    /// Joins the lists of several threads. The ids of each list go up by the number that comes back for it.
    pub(crate) fn concat(lists: impl Iterator<Item = Self>) -> (Self, Vec<usize>) {
        let (mut all, mut forms, mut offsets) = (Self::default(), HashMap::<Form, FormId>::default(), Vec::new());
        for Self { mut words, forms: own_forms, values, .. } in lists {
            let store = |form| *forms.entry(form).or_insert_with_key(|form| all.forms.push(form.clone()));
            let new_forms: IndexVec<FormId, _> = own_forms.into_iter().map(store).collect();
            let relocate = all.values.append(values);
            let mut rest = &mut words[..];
            while let Some((word, later)) = rest.split_first_mut() {
                let (form, own);
                form = new_forms[FormId::from_raw(*word)];
                (own, rest) = later.split_at_mut(all.forms[form].captures.own_values());
                *word = form.raw();
                own.iter_mut().for_each(|word| *word = relocate(ValueId(*word)).0);
            }
            offsets.push(all.words.len());
            if all.words.is_empty() {
                all.words = words;
            } else {
                all.words.append(&mut words);
            }
        }
        all.settle();
        (all, offsets)
    }

    pub(crate) fn push(&mut self, message: Message<&CapturesBuilder>) -> MessageId {
        let form = self.store_form(message, message.form_hash());
        self.push_of_form(form, message.captures)
    }

    /// Takes in one message of another list.
    pub(super) fn copy(&mut self, message: Message<Captures>) -> MessageId {
        self.push(message.with(&message.captures.to_builder()))
    }

    #[inline]
    pub(super) fn store_form(&mut self, message: Message<&CapturesBuilder>, form_hash: u64) -> FormId {
        *self.forms_by_hash.entry(form_hash).or_insert_with(|| self.forms.push(message.with(message.captures.layout())))
    }

    #[inline]
    pub(super) fn push_of_form(&mut self, form: FormId, captures: &CapturesBuilder) -> MessageId {
        let id = MessageId::new(self.words.len());
        self.words.push(form.raw());
        captures.store(&mut self.values).for_each(|value| self.words.push(value.0));
        id
    }

    #[inline]
    pub(crate) fn get(&self, id: MessageId) -> Message<Captures<'_>> {
        let form = &self.forms[self.form_id(id)];
        form.with(Captures { layout: &form.captures, own: &self.words[id.index() + 1..], values: &self.values })
    }

    #[inline]
    pub(crate) fn captures(&self, id: MessageId) -> Captures<'_> {
        self.get(id).captures
    }

    #[inline]
    fn form_id(&self, id: MessageId) -> FormId {
        FormId::from_raw(self.words[id.index()])
    }

    /// Brings a message into the processor's cache, and gives something that cannot be had without that.
    #[inline]
    pub(crate) fn touch(&self, id: MessageId) -> impl Sized + use<> {
        self.form_id(id)
    }

    pub(crate) fn forms(&self) -> &[Form] {
        &self.forms.raw
    }

    /// Their order depends on how the threads shared the work.
    pub(crate) fn ids(&self) -> impl Iterator<Item = MessageId> {
        let next = |&id: &MessageId| id + 1 + self.forms[self.form_id(id)].captures.own_values();
        let existing = |id: MessageId| Some(id).filter(|&id| id < self.words.len());
        std::iter::successors(existing(MessageId::new(0)), move |id| existing(next(id)))
    }

    /// There are no more different values than this in all messages.
    pub(crate) fn most_values(&self) -> usize {
        self.values.len() + self.forms.iter().map(|form| form.captures.slots().count()).sum::<usize>()
    }

    /// Changes one of a message's own values.
    pub(crate) fn replace(&mut self, id: MessageId, name: &str, value: &str) {
        if let Some(&Slot::Own(position)) = self.captures(id).layout.slot(name) {
            self.words[id.index() + 1 + position] = self.values.store(name, value, ValueHash::of(value)).0;
        }
    }

    /// The messages of these kinds keep only what their captures tell.
    pub(crate) fn reduce_to_hints(&mut self, is_reduced: impl Fn(Kind) -> bool) {
        for form in self.forms.iter_mut().filter(|form| is_reduced(form.kind)) {
            (form.kind, form.wording, form.is_alarming) = (Kind::HINT, 0, false);
        }
        self.forms_by_hash.clear();
    }

    /// Says of each word whether a message starts there, unless the list was garbled on its way.
    pub(super) fn check(&self) -> Option<Vec<bool>> {
        let (mut is_a_start, mut rest) = (vec![false; self.words.len()], &self.words[..]);
        while let Some((&form, later)) = rest.split_first() {
            is_a_start[self.words.len() - rest.len()] = true;
            let own;
            (own, rest) = later.split_at_checked(self.forms.get(FormId::from_raw(form))?.captures.own_values())?;
            if !own.iter().all(|&value| self.values.holds(ValueId(value))) {
                return None;
            }
        }
        self.forms.iter().all(|form| form.captures.is_consistent()).then_some(is_a_start)
    }

    pub(super) fn size(&self) -> usize {
        let slots = self.forms.iter().flat_map(|form| form.captures.slots());
        size_of_val(&self.words[..])
            + size_of_val(self.forms())
            + slots.map(|(name, _)| size_of::<(Box<str>, Slot)>() + name.len()).sum::<usize>()
            + self.values.size()
    }

    /// Frees what only serves to add more messages.
    pub(super) fn settle(&mut self) {
        self.forms_by_hash = HashMap::default();
        self.words.shrink_to_fit();
        self.values.settle();
    }

    pub(super) fn unpack(&mut self) {
        self.values.unpack();
    }
}
